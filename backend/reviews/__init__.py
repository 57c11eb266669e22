"""The experts' queue, blind re-reading and adjudication."""
