"""The application: settings, command line, client, referee and sandbox."""
