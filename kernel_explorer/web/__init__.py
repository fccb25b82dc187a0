"""The front end for a browser or a notebook. It declares elements and drawings, which `resources/web` shows."""
