"""The controls that a session declares: their kinds, the sidebar's and the rail's."""
