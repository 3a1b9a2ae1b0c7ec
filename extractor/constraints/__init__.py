"""What a repository declares about itself: components and rules, and the breaches of them."""
