"""What the plane and the curve share: axes, editable points, tools and overlays."""
