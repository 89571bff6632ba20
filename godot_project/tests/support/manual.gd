extends RefCounted
## Reads the code in the manual's pages.


static func folder() -> String:
	return ProjectSettings.globalize_path("res://").path_join("../docs")


static func page(page_name: String) -> String:
	return FileAccess.get_file_as_string(folder().path_join(page_name + ".md"))


static func blocks(page_name: String, language := "gdscript") -> Array:
	var found := RegEx.create_from_string("(?s)```%s\n(.*?)```" % language).search_all(
		page(page_name)
	)
	return found.map(func(block): return block.get_string(1))


## One that does not compile logs an error, which fails the test.
static func scripts(page_name: String) -> Array:
	var compile := func(source):
		var script := GDScript.new()
		script.source_code = source
		script.reload()
		return script
	return blocks(page_name).map(compile)
