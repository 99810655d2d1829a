(class_heritage [(identifier) @extends (member_expression property: (_) @extends)])
