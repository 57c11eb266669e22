"""The technician's page on the microscope PC, which works with no network."""
