"""The programs that the supervisor starts. Each claims items from its stage, and records their outcomes."""
