"""Files of expression values, gene lists, tables and networks, as users have them."""
