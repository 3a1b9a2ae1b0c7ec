# Prints the route tables that Sinatra or Grape builds for the application in the current folder.
#
# Only files that declare routes are loaded, and those that define a constant which they use. Other
# gems are inert, and a statement that fails is skipped and named on stderr.
require "rack"
require "sinatra/base"
require "sinatra/namespace"
require "sinatra/multi_route"
require "grape"

FRAMEWORK = ARGV.shift
[Grape::API, Grape::Endpoint, Grape::Router::Route, Grape::Namespace, Rack::Builder, Rack::URLMap]

module Listing
  FILES = Dir["**/*.rb"].grep_v(%r{(^|/)(spec|test|tests|features|vendor|db)/}).sort
  DECLARING = /Sinatra::|Grape::API|^\s*(app\.)?(get|post|put|patch|delete)\b.*(\bdo\b|\{)|^\s*mount /
  HOMES = Hash.new { |all, name| all[name] = [] }
  LOADED = {}
  MOUNTS = Hash.new { |all, application| all[application] = [] }

  module Inert
    def method_missing(*, **) = self
    def respond_to_missing?(name, _) = !name.start_with?("to_")
    def const_missing(_) = Listing.inert
    def to_s = ""
    def to_str = ""
  end

  def self.inert = Class.new { extend Inert }

  def self.statements(node) = node.nil? ? [] : node.type == :BLOCK ? node.children.compact : [node]

  # Yields each statement of a file and of its classes, with the names of those classes.
  def self.walk(body, names, &block)
    statements(body).each do |node|
      next block.call(node, names) unless %i[CLASS MODULE].include?(node.type)

      path, own = node.children[0], []
      while path
        own.unshift(path.children.last)
        path = path.type == :COLON2 ? path.children[0] : nil
      end
      block.call(nil, names + own)
      walk(node.children.last.children.last, names + own, &block)
    end
  end

  def self.parse(file) = RubyVM::AbstractSyntaxTree.parse_file(file).children.last

  def self.load(file)
    return if LOADED[file]

    LOADED[file] = true
    lines = File.binread(file).lines
    marks = []
    walk(parse(file), []) do |node, _|
      next if node.nil? || node.type == :BEGIN || lines[node.last_lineno - 1].match?(/<<[-~]?['"A-Z]/)

      marks << [node.first_lineno, node.first_column, "begin; "]
      marks << [node.last_lineno, node.last_column, "; rescue Exception; Listing.failed($!); end"]
    end
    marks.sort.reverse_each { |line, column, mark| lines[line - 1].insert(column, mark) }
    eval(lines.join.force_encoding("UTF-8"), TOPLEVEL_BINDING, File.expand_path(file))
  rescue Exception => error
    failed(error)
  end

  def self.failed(error)
    place = error.backtrace.find { |it| it.start_with?(Dir.pwd) }
    warn "skipped: #{place}: #{error.message[0, 100].lines.first}"
  end

  def self.constant(holder, name)
    outer = holder == Object ? [] : holder.name.to_s.split("::")
    outer.size.downto(0) do |count|
      names = [*outer.first(count), name.to_s]
      next unless HOMES.key?(names.join("::"))

      HOMES[names.join("::")].each { |it| load(it) }
      found = names.inject(Object) { |at, part| at.const_get(part) if at&.const_defined?(part, false) }
      return found if found
    end
    inert
  end

  # Records where a rackup file or Rails' routes serve an application.
  class Places
    def initialize(prefix = "") = @prefix = prefix
    def map(path, &block) = Places.new(@prefix + path.chomp("/")).instance_eval(&block)
    def namespace(path, **, &block) = map("/#{path}", &block)
    def method_missing(*, **, &block) = block && instance_eval(&block)

    def run(application)
      return application.each { |path, it| map(path) { run it } } if application.is_a?(Hash)

      MOUNTS[application] << @prefix
    end

    def mount(given = nil, at: nil, **pairs)
      run(at ? { at => given } : pairs.reject { |key, _| key.is_a?(Symbol) }.invert)
    end
  end
end

Listing::FILES.each do |file|
  Listing.walk(Listing.parse(file), []) do |node, names|
    names += [node.children[0]] if node&.type == :CDECL
    Listing::HOMES[names.join("::")] |= [file] if node.nil? || node.type == :CDECL
  end
rescue SyntaxError
  warn "not parsed: #{file}"
end
Listing::HOMES.each_value { |files| files.replace(files.min_by(1, &:size)) if files.size > 3 }

module Kernel
  alias real_require require
  def require(name) = caller_locations(1, 1)[0].path.start_with?(Dir.pwd) ? true : real_require(name)
  def require_dependency(_) = true
  def system(*) = false
  def exit(*) = nil
end

class Module
  def const_missing(name) = Listing.constant(self, name)
end

module Forgiving
  %i[include extend].each { |name| define_method(name) { |*all| all.grep_v(Class).each { super(_1) } } }
  %i[helpers use].each { |name| define_method(name) { |*, **| } }
end
Sinatra::Base.singleton_class.prepend(Forgiving)
Sinatra::Base.define_singleton_method(:new) { |*| self }
Sinatra::Base.singleton_class.prepend(Module.new { def register(*all) = super(*all.grep_v(Class)) })
Rack::URLMap.define_singleton_method(:new) { |pairs| pairs }
Grape::API::Instance.singleton_class.prepend(Forgiving)
%i[params desc rescue_from error_formatter formatter add_swagger_documentation].each do |name|
  Grape::API::Instance.define_singleton_method(name) { |*, **| }
  Grape::API.define_singleton_method(name) { |*, **| }
end
# The words that other gems add to Grape's language.
[Grape::API, Grape::API::Instance].each do |it|
  it.singleton_class.prepend(Module.new do
    def method_missing(name, *given, &block)
      super
    rescue NoMethodError
      raise if name.start_with?("to_")
    end
  end)
end
extend Sinatra::Delegator

declaring = Listing::FILES.select { |it| File.binread(it).match?(Listing::DECLARING) }
(declaring - ["config/routes.rb"]).each { |it| Listing.load(it) }
Dir["**/*.ru", "config/routes.rb"].grep_v(%r{(^|/)(spec|test)/}).each do |file|
  source = File.read(file).sub(/^\S+\.routes\.draw do/, "begin")
  places = Listing::Places.new
  places.define_singleton_method(:require_relative) { |_| }
  places.instance_eval(source, File.expand_path(file))
rescue Exception => error
  Listing.failed(error)
end

def places_of(application) = Listing::MOUNTS.fetch(application, [""])

if FRAMEWORK == "sinatra"
  ObjectSpace.each_object(Sinatra::Base.singleton_class) do |application|
    application.routes.each do |method, routes|
      routes.product(places_of(application)) do |(pattern, _), place|
        # A regular expression may have spaces and comments.
        path = pattern.to_s.include?("\n") ? pattern.to_s.gsub(/#.*|\s/, "") : pattern.to_s
        puts "#{method}\t#{place}#{path}" unless path.include?("__sinatra__")
      end
    end
  end
else
  apis = ObjectSpace.each_object(Grape::API.singleton_class).select(&:name) - [Grape::API]
  mounted = apis.flat_map { |it| it.base_instance.endpoints.map { _1.options[:app] } }.compact
  (apis - mounted.map { |it| it.respond_to?(:base) ? it.base : it }).each do |api|
    api.routes.product(places_of(api)) do |route, place|
      Array(route.version || "").each do |version|
        puts "#{route.request_method}\t#{place}#{route.path.sub(':version', version)}"
      end
    end
  end
end
$stdout.flush
exit!(0)
