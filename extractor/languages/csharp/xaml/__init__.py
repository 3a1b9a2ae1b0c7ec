"""XAML."""
