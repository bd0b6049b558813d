"""Source and inputs go in; answers come out. Nothing here knows a right answer."""
