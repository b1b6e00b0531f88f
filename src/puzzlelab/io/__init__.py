"""Text, files, workbooks and pictures. Nothing here knows of puzzles."""
