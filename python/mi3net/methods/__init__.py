"""The methods: checked expression values in, a result out. They know no file format."""
