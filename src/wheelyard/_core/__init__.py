"""What every other package stands on: errors, the console, the runner, the store and locks."""
