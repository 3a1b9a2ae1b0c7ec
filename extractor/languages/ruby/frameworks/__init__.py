"""Rails, Grape, Sinatra, Rack, ActiveRecord and HTTP clients."""
