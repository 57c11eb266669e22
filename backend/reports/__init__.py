"""The result for a slide: provisional, signed or amended."""
