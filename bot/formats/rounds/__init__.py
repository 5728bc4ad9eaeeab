"""The `rounds` format: agents speak in turn, members join in, and a judge may score."""
