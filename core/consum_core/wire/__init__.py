"""What travels between processes: requests, responses, errors and signatures."""
