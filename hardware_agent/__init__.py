"""The agent on a microscope's PC: drivers, disk spool and the link to the server."""
