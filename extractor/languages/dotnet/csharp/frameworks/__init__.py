"""ASP.NET, and the clients and the ORM that C# uses."""
