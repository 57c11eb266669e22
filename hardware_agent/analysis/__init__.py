"""Analysis on the microscope's own PC, in a process that lives only while there is work."""
