"""An inquiry as posts, as a picture and as files."""
