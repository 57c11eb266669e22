"""The one websocket to the server."""
