"""The running server: the threads that join mail, the referee and translation."""
