"""Programs that make parts of the manual. They are not installed with Moothall."""
