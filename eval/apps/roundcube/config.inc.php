<?php
$config['db_dsnw'] = 'sqlite:///{{work}}/roundcube.db';
$config['imap_host'] = '127.0.0.1:{{port2}}';
$config['imap_auth_type'] = 'IMAP';
$config['smtp_host'] = '127.0.0.1:{{port3}}';
$config['smtp_user'] = '';
$config['smtp_pass'] = '';
$config['mail_domain'] = 'example.com';
$config['des_key'] = substr('{{secret}}', 0, 24);
$config['create_default_folders'] = true;
$config['enable_spellcheck'] = false;
$config['plugins'] = [];
