"""Tables: arrays whose rows have named fields."""
