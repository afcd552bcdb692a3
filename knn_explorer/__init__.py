"""What the pages of the app share: the frame, settings, jobs, charts and components."""
