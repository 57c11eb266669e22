"""What agent and server say to each other. docs/protocol.md describes it.

This is all that the backend imports from the agent.
"""

VERSION = 1
VERSION_HEADER = "Hemolux-Protocol"
SOCKET_PATH = "/ws/v1/agent/"
ENROL_PATH = "/api/v1/enrolments/"

CHUNK_BYTES = 64 << 10
MAX_MESSAGE_BYTES = 2 << 20
# An agent speaks at least this often, and is offline after three times as long.
HEARTBEAT_SECONDS = 30

# Codes with which the server closes the socket.
BAD_MESSAGE = 4400
NOT_ENROLLED = 4401
REPLACED = 4409
WRONG_VERSION = 4426
SERVER_FAILED = 4500
