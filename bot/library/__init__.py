"""The designs and maps that the host has added for every server."""
