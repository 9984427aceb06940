"""What every layer uses: errors, console, runner, locks and the store."""
