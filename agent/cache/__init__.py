"""What may be lost: plans, results and conversations."""
