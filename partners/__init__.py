"""What sellers use: uploads, and the API that says what became of their offers."""
