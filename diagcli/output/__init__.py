"""Tables as text, the output folder, figures and the page. It draws and formats, and computes nothing."""
