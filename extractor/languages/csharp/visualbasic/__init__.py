"""Visual Basic .NET."""
