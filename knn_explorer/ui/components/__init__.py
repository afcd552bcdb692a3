"""The parts that the browser draws. Python decides; JavaScript handles pointers and pixels."""
