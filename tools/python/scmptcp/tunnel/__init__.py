"""The tunnel gateway, which bonds links for hosts without MPTCP."""
