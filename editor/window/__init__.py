"""The frame around the panels: style, layout, menus, keys and the pace of drawing."""
