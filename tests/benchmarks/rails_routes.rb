# Print the routes that Rails' own router makes of some route files, without their application.
#
#     ruby rails_routes.rb ENGINE=MODULE,... FILE...
#
# Each line is a method, a path and an action. An optional part gives a path with it and one without.
require "rails"
require "action_controller"
require "action_dispatch"
require "active_support/all"

# Whatever else a route file names. It can be a constraint, a Rack application or a true condition.
class Stub < Module
  def const_missing(name) = name.end_with?("PATTERN") ? /[^\/]+/ : const_set(name, Stub.new)
  def method_missing(*) = self
  def respond_to_missing?(name, _) = name == :call
  def call(*) = nil
  def to_str = "stub"
end

ActionDispatch.deprecator.silenced = true if ActionDispatch.respond_to?(:deprecator)

class Application < Rails::Application; end
Rails.env = "development"
ROUTES = ActionDispatch::Routing::RouteSet.new
Rails.application.define_singleton_method(:routes) { ROUTES }
ENGINES = ARGV.shift.split(",").to_h { |entry| entry.split("=") }.to_h do |name, namespace|
  routes = ActionDispatch::Routing::RouteSet.new
  routes.default_scope = { module: namespace }
  engine = name.split("::").reduce(Object) do |outer, part|
    outer.const_defined?(part, false) ? outer.const_get(part) : outer.const_set(part, Stub.new)
  end
  engine.define_singleton_method(:routes) { routes }
  [engine, routes]
end
SETS = [ROUTES, *ENGINES.values].each { |it| it.disable_clear_and_finalize = true }

if File.exist?("config/initializers/devise.rb")
  require "devise"
  require "devise/rails/routes"
  Devise.secret_key = "stub"
  User = Stub.new
  def User.devise_modules = File.read("app/models/user.rb")[/^  devise .*?\n\n/m].scan(/:(\w+able)/).flatten.map(&:to_sym)
  def User.devise(*) = nil
  def User.omniauth_providers = []
  OmniAuth = Struct.new(:config).new(Struct.new(:path_prefix).new)
end

class ActionDispatch::Routing::Mapper
  def mount_avo = nil
end

def Object.const_missing(name) = const_set(name, Stub.new)

def forms(node)
  case node.type
  when :CAT then forms(node.left).product(forms(node.right)).map(&:join)
  when :GROUP then node.to_s == "(.:format)" ? [""] : ["", *forms(node.left)]
  when :SYMBOL, :STAR then ["{#{node.name}}"]
  else [node.to_s]
  end
end

$LOAD_PATH.concat(Dir["*/lib"].map { |folder| File.expand_path(folder) })
ARGV.each { |file| load File.expand_path(file) }
SETS.flat_map { |it| it.routes.to_a }.each do |route|
  action = route.defaults.values_at(:controller, :action).join("#")
  (route.verb.presence || "ANY").split("|").product(forms(route.path.spec)).each do |method, path|
    puts [method, path.presence || "/", action].join("\t")
  end
end
