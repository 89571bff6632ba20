extends Logger
## Hears errors as they are logged.

var heard: Array[String] = []
var _mutex := Mutex.new()


func _log_error(_function, _file, _line, code, rationale, _notify, _type, _backtraces):
	_mutex.lock()
	heard.append(code + rationale)
	_mutex.unlock()


## What has been heard since this was last called.
func take() -> Array:
	_mutex.lock()
	var taken := heard.duplicate()
	heard.clear()
	_mutex.unlock()
	return taken
