val: val/images
test: test/images
names: [cat]
