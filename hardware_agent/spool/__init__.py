"""Everything that was captured, kept on disk until the server has it and room is needed."""
