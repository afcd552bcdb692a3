"""What every page is drawn with: the frame, controls, charts and components."""
