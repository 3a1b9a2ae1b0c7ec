"""Razor components and views."""
