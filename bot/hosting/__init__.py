"""Production hosting: process lifecycle, logging and database maintenance commands."""
