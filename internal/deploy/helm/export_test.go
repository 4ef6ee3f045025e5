package helm

// RunAlone renders a chart of one template, and returns the error of Helm's engine.
func RunAlone(source string) error {
	c := newChart([]*part{
		{name: chartFile, content: "apiVersion: v2\nname: demo\nversion: 1.0.0\n"}, {name: "templates/a.yaml", content: source},
	})
	r := newRendering(&Release{Chart: c})
	r.prepare()
	_, err := r.run(&run{mutes: func(string) bool { return false }})
	return err
}
