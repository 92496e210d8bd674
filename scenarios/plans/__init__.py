"""Orders given in advance: floors, queues and planned attacks."""
