"""Books to-dos into free working time, as events that are linked to them."""
