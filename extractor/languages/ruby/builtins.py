"""The names that Ruby itself provides."""

_CONSTANTS = (
    "ARGF ARGV ArgumentError Array BasicObject Binding Class Comparable Complex Data"
    " Dir ENV EOFError Encoding Enumerable Enumerator Errno Exception FalseClass"
    " Fiber File Float FrozenError GC Hash IO IOError IndexError Integer Kernel KeyError LoadError"
    " Marshal MatchData Math Method Module Mutex NameError NilClass NoMethodError"
    " NotImplementedError Numeric Object ObjectSpace Proc Process Queue Random Range"
    " RangeError Rational Regexp RuntimeError STDERR STDIN STDOUT Signal StandardError"
    " StopIteration String Struct Symbol SystemExit Thread Time TrueClass TypeError"
    " UnboundMethod Warning ZeroDivisionError"
)
_LIBRARIES = (
    "base64 benchmark bigdecimal csv date datetime digest erb fileutils forwardable gem json logger"
    " minitest net openssl openstruct pathname rake securerandom set singleton stringio tempfile"
    " timeout uri yaml zlib"
)
# The methods of every object that a class has no reason to override.
_FINAL = (
    "__id__ __send__ class equal? frozen? instance_eval instance_exec instance_of?"
    " instance_variable_defined? instance_variable_get instance_variable_set is_a? kind_of? nil?"
    " object_id public_send respond_to? singleton_class tap then"
)
_OBJECT = "clone dup enum_for eql? extend freeze hash inspect itself method methods send to_s"
_KERNEL = (
    "Array Complex Float Hash Integer Rational String __FILE__ __LINE__ __callee__ __dir__"
    " __method__ abort alias_method at_exit attr attr_accessor attr_reader attr_writer autoload"
    " binding block_given? caller caller_locations catch class_eval const_defined? const_get"
    " const_set define_method define_singleton_method eval exec exit fail fork format gets include"
    " lambda load loop module_eval module_function open p pp prepend print printf private"
    " private_class_method private_constant proc protected public puts raise rand refine"
    " remove_method require require_relative sleep sprintf system throw trap undef_method using"
    " warn"
)

CONSTANTS = frozenset(_CONSTANTS.split())
LIBRARIES = frozenset(_LIBRARIES.split())
FINAL_METHODS = frozenset(_FINAL.encode().split())
OBJECT_METHODS = FINAL_METHODS | frozenset(_OBJECT.encode().split())
BARE_METHODS = OBJECT_METHODS | frozenset(_KERNEL.encode().split())
