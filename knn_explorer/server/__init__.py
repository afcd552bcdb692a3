"""What the whole process shares: start-up, jobs, memory and the launcher."""
