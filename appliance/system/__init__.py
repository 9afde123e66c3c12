"""What any program needs of the system: files, locks, text, times and child processes."""
