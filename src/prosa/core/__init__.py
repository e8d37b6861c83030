"""What every layer shares: settings, errors, results, the caller, the support log and fixed sentences."""
