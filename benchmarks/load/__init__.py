"""A class of simulated users, speaking Streamlit's protocol to a server on loopback."""
