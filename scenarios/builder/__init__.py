"""Force building: design listings, search, suggestions and saved forces."""
