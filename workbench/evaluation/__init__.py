"""What all tasks share: results and their capabilities, filters, slices, comparisons and intervals."""
